"""The actions that ship with Caseway. Every module here is loaded, so each stays light."""
