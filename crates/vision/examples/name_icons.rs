//! Names icons for `scripts/icons`. Usage: `name_icons WEIGHTS PICTURE`
//!
//! Each line of the input is an area, as `X Y WIDTH HEIGHT`. Each line of the output is its name, or is empty.

use std::error::Error;
use std::{env, fs, io};

use deskhand_geometry::Rect;
use deskhand_vision::IconNames;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, weights, picture] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: name_icons WEIGHTS PICTURE".into());
    };
    let names = IconNames::load(&fs::read(weights)?)?;
    let picture = image::open(picture)?.into_rgb8();
    for line in io::stdin().lines() {
        let numbers: Vec<_> = line?.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let [x, y, width, height] = numbers[..] else {
            return Err("an area is four numbers".into());
        };
        println!("{}", names.name(&picture, Rect { x, y, width, height }).unwrap_or_default());
    }
    Ok(())
}
