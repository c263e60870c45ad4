"""`dq waive`: command.py decides which waivers to write, and settings_file.py writes them into dq.yml."""
