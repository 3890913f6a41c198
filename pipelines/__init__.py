"""What every document passes through: extraction, cleaning and the store."""
