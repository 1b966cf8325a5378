"""Reading and writing tables: their rows, headings and numbers."""
