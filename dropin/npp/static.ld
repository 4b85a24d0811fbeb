/* Paths are from this file's folder. */
INPUT(../../liboxpp.a liboxpp_lacking.a -lpthread -ldl -lrt -lm)
