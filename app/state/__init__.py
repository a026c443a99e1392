"""What the window shows and the work behind it, without Qt. `Session` is the way in."""
