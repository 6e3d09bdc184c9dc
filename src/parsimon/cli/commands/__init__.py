"""One file a command. Each imports its engine inside the function, to keep --help quick."""
