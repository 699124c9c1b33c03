"""Those who work the browser themselves, a program over CDP or a person, and whose actions become steps."""
