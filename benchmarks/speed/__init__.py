"""Training and search speed, against PyTorch and the device's peak. Run it with `make bench`."""
