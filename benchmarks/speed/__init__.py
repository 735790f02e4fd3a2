"""Training and search speed, beside PyTorch and the device's limit. Run it with `make bench`."""
