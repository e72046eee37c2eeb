"""What lies under the calculator and the Python tool. Students use the tools in `helpers.tools`, not these modules."""
