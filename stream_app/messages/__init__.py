"""What lies on the topics: the shapes of Fervor's messages, and bytes to reviews and back."""
