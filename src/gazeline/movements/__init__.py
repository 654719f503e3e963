"""What a program can ask of a stream of samples: eye movements, and objects looked at."""
