pub mod oxpp_colour;
