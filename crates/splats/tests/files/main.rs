//! Reading and writing files. None of these tests needs a GPU.

mod compare;
mod real;
