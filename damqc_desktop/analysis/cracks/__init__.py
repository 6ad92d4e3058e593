"""Crack sites: real-time rules, periodic risk trends and growth rates."""
