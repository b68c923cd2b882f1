"""What a cell says, whatever its column is for."""
