"""The programs that write the generated files. Run one with `python -m scripts.NAME`."""
