"""The command line: its flags, its commands, and their plain and JSON output.

It loads only what the command at hand needs, and Textual only to open the app.
"""
