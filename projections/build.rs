fn main() {
    // The macro that embeds the migrations would not notice a new one.
    println!("cargo::rerun-if-changed=tables");
}
