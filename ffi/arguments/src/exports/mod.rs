pub mod oxpp_release;
