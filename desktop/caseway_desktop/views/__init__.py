"""The built-in views. Every module here is loaded at start-up, so each stays light."""
