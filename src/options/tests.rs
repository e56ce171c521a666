use super::*;

/// Each option takes at least one of these.
const VALUES: &[&str] = &[
    "yes",
    "no",
    "3",
    "16",
    "0.25",
    "-1.5",
    "40x30",
    "10,-20",
    "0.5,-1",
    "front,iso-left",
    "1,2,3",
    "1,2,3,4",
    "2..5",
    "all",
    "studio",
    "product",
    "jewelry",
    "metal",
    "Brushed steel",
    "--odd name",
    "sky.hdr",
    "#ff8001",
    "0.25,0.5,1",
    "3200K",
    "auto",
];

/// The options with each one of its values set.
fn each_value() -> impl Iterator<Item = (&'static OptionInfo, RenderOptions)> {
    RenderOptions::ALL.iter().flat_map(|option| {
        let set = |text: &str| {
            let mut options = RenderOptions::default();
            option.set(&mut options, text).ok()?;
            option.get(&options).map(|_| (option, options))
        };
        let values: Vec<_> =
            VALUES.iter().copied().chain(option.choices()).filter_map(set).collect();
        assert!(!values.is_empty(), "add a value that `{}` takes", option.name);
        values
    })
}

fn keys(text: &str) -> RenderOptions {
    toml::from_str(text).unwrap()
}

#[test]
fn every_value_comes_back_from_its_flag_its_key_and_json() {
    for (option, options) in each_value() {
        options.validate().unwrap();
        assert_eq!(Vec::from_iter(options.given().map(OptionInfo::name)), [option.name]);
        let mut from_flag = RenderOptions::default();
        option.set(&mut from_flag, &option.get(&options).unwrap()).unwrap();
        let from_key = keys(&toml::to_string(&options).unwrap());
        let from_json = serde_json::from_str(&serde_json::to_string(&options).unwrap()).unwrap();
        assert_eq!([from_flag, from_key, from_json], [(); 3].map(|()| options.clone()));
    }
}

#[test]
fn keys_are_written_as_numbers_and_lists_and_read_as_flags_too() {
    let options = keys(
        "size = '64 X 48'\nnoise = '2%'\nsamples = 9\nmode = 'AO'\nregion = [1, 2, 3, 4]\nground = true\nclamp = 'off'",
    );
    let want = "size = [64, 48]\nspp = 9\nnoise = 0.02\nmode = \"ao\"\nground = true\nregion = [1, 2, 3, 4]\n";
    assert_eq!(toml::to_string(&options).unwrap(), want);
    assert_eq!(keys("clamp = inf\nao_distance = 1e300").clamp, Some(f32::INFINITY));
    for (text, cause) in [
        ("spp = 0", "spp: it must be from 1"),
        ("ground = 1", "ground: expected true or false"),
        ("noise = true", "a value for `noise`"),
        ("region = [1, 2, 3]", "expected 4 values"),
        ("look_from = [1, 2,5, 3]", "decimals take a point"),
    ] {
        let error = toml::from_str::<RenderOptions>(text).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn colours_are_read_as_people_type_them() {
    let orange = glam::Vec3::new(1.0, 0.246_201_3, 0.0);
    for text in ["#ff8800", " #FF8800 ", "ff8800", "#f80", "1, 0.2462013, 0"] {
        assert!(parse_colour(text).unwrap().abs_diff_eq(orange, 1e-6), "{text}");
    }
    assert_eq!(parse_colour("White"), Ok(glam::Vec3::ONE));
    for text in ["", "#ff880", "#+f8800", "f80", "255,136,0", "1,1", "-1,0,0", "#äf"] {
        assert!(parse_colour(text).is_err(), "{text}");
    }
}

#[test]
fn a_field_has_the_limits_of_its_flag() {
    let refusal = |options: RenderOptions| options.validate().unwrap_err().to_string();
    let none = RenderOptions::default;
    assert_eq!(
        refusal(RenderOptions { fov: Some(180.0), ..none() }),
        "fov: it must be below 180 degrees"
    );
    assert_eq!(
        refusal(RenderOptions { time: Some(f32::NAN), ..none() }),
        "time: 'NaN' is not a number"
    );
    assert_eq!(refusal(keys("fov = 30\northographic = 2")), "give either `fov` or `orthographic`");
    assert!(refusal(keys("size = [8, 8]\nregion = [4, 4, 8, 8]")).contains("within the image"));
    keys("region = [4000, 4, 8, 8]").validate().unwrap();
}

#[test]
fn overrides_unset_and_drop_what_they_conflict_with() {
    let file = keys(
        "spp = 8\nnoise = 0.1\nclamp = 5\nground = true\nfov = 30\nlook_at = [0, 0, 0]\nseed = 2",
    );
    let over = |changes: &str| toml::from_str::<Overrides>(changes).unwrap().over(&file);
    assert_eq!(over(""), file);
    assert_eq!(
        over("spp = 4\nclamp = 'off'\nground = false\northographic = 2\ncamera = 1"),
        keys("spp = 4\nground = false\northographic = 2\ncamera = '1'\nseed = 2")
    );
    assert_eq!(over("noise = 'off'"), RenderOptions { noise: None, ..file.clone() });
    assert_eq!(over("sample_range = '0..4'").noise, None);

    let mut edited = file.clone();
    serde_json::from_str::<Overrides>(r#"{"spp": 4, "seed": null}"#).unwrap().edit(&mut edited);
    assert_eq!(edited, RenderOptions { spp: Some(4), seed: None, ..file });
}
