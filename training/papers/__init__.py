"""The experiments of the two papers that Fervor builds on, beside their published figures."""
