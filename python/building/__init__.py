"""What setup.py needs to build the package. None of it is installed."""
