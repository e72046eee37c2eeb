"""What lies under the calculator and the Python tool."""
