"""Reading tables: files and frames in, merged rows and counts in intervals out.

Each folder imports only from those before it: files, values, columns, rows, surveillance.
"""
