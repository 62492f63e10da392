"""Works out which files carry the instructions to each agent."""
