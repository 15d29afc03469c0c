"""The sections of bench.py. Each prints a Markdown table."""
