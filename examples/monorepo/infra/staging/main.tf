# Anyone may apply this.
