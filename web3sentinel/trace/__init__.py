"""What one user did and saw, as data: the browser's side records it, and the rules read it."""
