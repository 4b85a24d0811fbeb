/* libnppc_static.a, from this file's folder, with the system's libraries that it needs. oxppAsNpp.cmake names this. */
INPUT(libnppc_static.a -lpthread -ldl -lrt -lm)
