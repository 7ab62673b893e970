"""Which notes and approved facts govern a symbol, and what weight each carries."""
