"""Every kind of distribution that users bring, behind the interface in ``base``."""
