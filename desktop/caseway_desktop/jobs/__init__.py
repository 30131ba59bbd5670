"""Work off the event loop: in a thread, and from there in a child process."""
