# Applied by CI only.
