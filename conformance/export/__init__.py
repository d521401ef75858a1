"""Cases for other tools: C++ programs and test vectors."""
