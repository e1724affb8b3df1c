"""Analytics and rankings, and who may see them."""
