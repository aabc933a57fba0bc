package release

// Location is the address or folder of this machine's channel, or "".
func (c Client) Location() string {
	joined, _ := c.load()
	return joined.Location
}
