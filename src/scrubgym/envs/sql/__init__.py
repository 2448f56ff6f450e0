"""`sql`: investigate a real table, and repair it with SQL."""
