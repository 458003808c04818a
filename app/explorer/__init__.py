"""The Streamlit explorer. It reads the marts and derives no label."""
