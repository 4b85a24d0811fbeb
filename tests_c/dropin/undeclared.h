/* NVIDIA's libraries export these, but no header declares them, so oxpp lacks them. Its stand-ins read no argument. */
NppStatus nppsInitializeRectangle_8u(void);
NppStatus nppsInitializeRectangle_8u_Ctx(void);
