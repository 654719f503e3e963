"""The block selection study of the I2DNet paper."""
