"""Games, agents and experiments: engine play becomes match batches and plain estimates."""
