"""What people read: the console and the HTML page."""
