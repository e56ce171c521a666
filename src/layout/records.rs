//! The structs that cross to the GPU. A `Vec3` starts a row of 16 bytes, and a scalar completes it.

use std::fmt::Write;

use bytemuck::{Pod, Zeroable};
use glam::{UVec4, Vec2, Vec3};

use super::{Declaration, Row, snake_case};

pub(crate) struct Field {
    pub name: &'static str,
    pub offset: usize,
    /// The WGSL type and its length in words.
    kind: (&'static str, usize),
}

pub(crate) struct Record {
    pub name: &'static str,
    pub size: usize,
    pub fields: &'static [Field],
    /// The table that holds it, or nothing for a uniform.
    table: &'static str,
}

macro_rules! kind {
    (u32) => {
        ("u32", 1)
    };
    (f32) => {
        ("f32", 1)
    };
    (Vec2) => {
        ("vec2f", 2)
    };
    (Vec3) => {
        ("vec3f", 3)
    };
    (UVec4) => {
        ("vec4u", 4)
    };
}

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident in $table:literal {
        $($(#[$field_doc:meta])* $field:ident: $kind:ident,)+
    })+) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
            #[repr(C)]
            pub(crate) struct $name { $($(#[$field_doc])* pub $field: $kind,)+ }
        )+
        pub(crate) const RECORDS: &[Record] = &[$(Record {
            name: stringify!($name),
            size: size_of::<$name>(),
            table: $table,
            fields: &[$(Field {
                name: stringify!($field),
                offset: std::mem::offset_of!($name, $field),
                kind: kind!($kind),
            }),+],
        }),+];
    };
}

records! {
    /// Where each table starts, and the few values that belong to the whole scene.
    SceneHeader in "" {
        /// Render space's origin, relative to that of ray queries.
        origin: Vec3,
        units_per_metre: f32,
        sky_radiance: Vec3,
        sky_turns: f32,
        srgb_texel: Vec2,
        linear_texel: Vec2,
        metres_per_unit: f32,
        diameter: f32,
        top_root: u32,
        merged_root: u32,
        /// The TLAS instance of a mesh that is in no tree, or NONE.
        only_mesh: u32,
        /// The TLAS instances of the shapes that are in no tree.
        first_loose_shape: u32,
        loose_shapes_end: u32,
        /// How much a box grows for each unit of its distance from a ray's origin.
        box_slack: f32,
        instances: u32,
        parts: u32,
        materials: u32,
        textures: u32,
        media: u32,
        lights: u32,
        light_nodes: u32,
        emitters: u32,
        sun_count: u32,
        light_profiles: u32,
        softbox_nodes: u32,
        softbox_node_count: u32,
        motions: u32,
        /// Always 0, which a shader's compiler cannot know.
        zero: u32,
        huge_triangles: u32,
        huge_triangle_count: u32,
        volumes: u32,
        volume_count: u32,
        /// The copies of the tree over instances, and the nodes in each.
        top_slices: u32,
        top_slice_nodes: u32,
        unused: Vec3,
        /// How far apart coincident faces may seem, before the error of a ray.
        coincidence_distance: f32,
    }

    /// Original vertices rather than edges: neighbours must see the very same numbers. A point of a
    /// cloud takes the same record, with its centre in `a`, its radius and UV in `b` and its colour in `c`.
    /// A curve's segment has its ends in `a` and `b`, and its bends and radii in the bits of `c`.
    Triangle in "triangles" {
        a: Vec3,
        primitive: u32,
        b: Vec3,
        part: u32,
        c: Vec3,
        /// Where the offsets of its three vertices are in `attributes`.
        vertices: u32,
    }

    /// An instance as traversal needs it: local = rows * (point - position).
    TlasInstance in "tables" {
        row_x: Vec3,
        root: u32,
        row_y: Vec3,
        instance: u32,
        row_z: Vec3,
        /// The flags of all its materials.
        flags: u32,
        position: Vec3,
        /// 0 for a mesh.
        shape: u32,
    }

    /// An instance as shading needs it.
    Instance in "tables" {
        x_axis: Vec3,
        first_part: u32,
        y_axis: Vec3,
        shape: u32,
        z_axis: Vec3,
        inverse_determinant: f32,
        position: Vec3,
        /// The row of its `InstanceMotion` among the motions. Row 0 is for all that stand still.
        motion: u32,
        size: Vec3,
        /// Its `HIDDEN_FROM` flags.
        hidden_from: u32,
    }

    /// How an instance moves. If it has steps, its transforms follow, one more than those.
    InstanceMotion in "tables" {
        transform_steps: u32,
        /// The steps of its mesh's deformation, and the slots from each shape to the next; 0 for none.
        shape_steps: u32,
        shape_slots: u32,
        /// The copies of its mesh's tree, and the nodes in each.
        slices: u32,
        unused: Vec3,
        slice_nodes: u32,
    }

    /// A volume that is shaped by grids. Its lengths are in render space.
    GridVolume in "tables" {
        /// Each channel's extinction over that of the densest, which is `extinction`.
        shares: Vec3,
        extinction: f32,
        albedo: Vec3,
        anisotropy: f32,
        emission: Vec3,
        temperature: f32,
        instance: u32,
        /// Each of these three is the index of a `VoxelGrid`, or NONE.
        density: u32,
        emission_grid: u32,
        temperature_grid: u32,
    }

    /// A placed grid: voxel = rows * (point - position), counted from its first block.
    VoxelGrid in "tables" {
        row_x: Vec3,
        blocks_x: u32,
        row_y: Vec3,
        blocks_y: u32,
        row_z: Vec3,
        blocks_z: u32,
        position: Vec3,
        first_block: u32,
        /// The box outside which it is 0.
        low: Vec3,
        unused: u32,
        high: Vec3,
        also_unused: u32,
    }

    /// One part of a mesh, or of one instance of it if that is a light.
    Part in "tables" {
        material: u32,
        attributes: u32,
        first_primitive: u32,
        first_emitter: u32,
        /// Of coincident faces, a ray meets the one with the lowest rank.
        front_rank: u32,
        back_rank: u32,
        /// The medium that it encloses, or 0.
        medium: u32,
        flags: u32,
    }

    /// A triangle's plane in render space: the points whose product with `normal` is `distance`.
    HugeTriangle in "tables" {
        normal: Vec3,
        distance: f32,
        instance: u32,
        primitive: u32,
        unused: Vec2,
    }

    Material in "tables" {
        base_colour: Vec3,
        flags: u32,
        emission: Vec3,
        medium: u32,
        /// A bit for each slot that has a texture. Their records follow on from `first_texture`.
        slots: u32,
        first_texture: u32,
        alpha: f32,
        alpha_cutoff: f32,
        metallic: f32,
        roughness: f32,
        ior: f32,
        normal_scale: f32,
        specular_colour: Vec3,
        specular: f32,
        diffuse_transmission_colour: Vec3,
        diffuse_transmission: f32,
        sheen_colour: Vec3,
        sheen_roughness: f32,
        clearcoat: f32,
        clearcoat_roughness: f32,
        clearcoat_normal_scale: f32,
        transmission: f32,
        anisotropy: f32,
        anisotropy_cos: f32,
        anisotropy_sin: f32,
        occlusion_strength: f32,
        iridescence: f32,
        film_ior: f32,
        film_thinnest: f32,
        film_thickest: f32,
        hair_radial_roughness: f32,
        hair_tilt: f32,
        /// As `Hair::scattering_depth`.
        hair_depth: f32,
        unused: u32,
    }

    /// Corners and sizes hold x in their low half and y in their high half.
    Texture in "tables" {
        u_row: Vec3,
        flags: u32,
        v_row: Vec3,
        texels_per_uv: f32,
        size: u32,
        last_level: u32,
        corner: u32,
        layer: u32,
        mip_corner: u32,
        mip_layer: u32,
        /// A half float times `scale`, plus `bias`, is the texture's value.
        scale: f32,
        bias: f32,
    }

    Medium in "tables" {
        /// Per metre.
        extinction: Vec3,
        ior: f32,
        albedo: Vec3,
        anisotropy: f32,
        unused: Vec2,
        /// Whether its boundary is invisible.
        is_fog: u32,
        dispersion: f32,
    }

    Light in "tables" {
        position: Vec3,
        /// A point or spot light's radius, or the height of a sun's cap.
        size: f32,
        direction: Vec3,
        cone_scale: f32,
        intensity: Vec3,
        cone_offset: f32,
        /// Along a softbox's width, and towards a profile's azimuth 0.
        right: Vec3,
        flags: u32,
        /// Of a softbox, whose `intensity` is its radiance.
        half_size: Vec2,
        /// The word at which its profile starts, or NONE.
        profile: u32,
        emitter: u32,
    }

    /// A sphere around softboxes. Its children follow it.
    SoftboxNode in "tables" {
        centre: Vec3,
        radius: f32,
        /// A leaf's light, or NONE.
        light: u32,
        /// The node after its last descendant.
        skip: u32,
        unused: Vec2,
    }

    LightNode in "tables" {
        centre: Vec3,
        radius: f32,
        axis: u32,
        cones: u32,
        power: f32,
        link: u32,
    }

    /// A triangle or shape of an instance, or with no instance the light at `slot`.
    Emitter in "tables" {
        instance: u32,
        slot: u32,
        /// The path to it in the light tree, as a bit for each level, or NONE if it is not there.
        trail: u32,
        /// The share of its part's power that it and the triangles before it have.
        cumulative_share: f32,
    }

    /// A sphere around glass or mirrors, which photons are aimed at.
    PhotonTarget in "" {
        centre: Vec3,
        radius: f32,
        unused: Vec3,
        /// How densely, from 0 to 1.
        importance: f32,
    }

    /// A light that sends photons.
    PhotonSource in "" {
        /// The stack of media that it is in.
        media: UVec4,
        kind: u32,
        /// Its light, or its run of emitters.
        first: u32,
        count: u32,
        /// The sum of the probabilities of the sources before it.
        start: f32,
        unused: Vec3,
        probability: f32,
    }

    /// Light that has come to a surface by way of glass or a mirror.
    Photon in "" {
        position: Vec3,
        radius: f32,
        /// As a share of the launch's `photon_flux`, times the number of photons.
        power: Vec3,
        /// Where it came from.
        direction: u32,
        normal: u32,
        /// Its scattering events, with the one that gathers it; 0 if none was stored here.
        bounces: u32,
        unused: Vec2,
    }

    /// An ellipsoid that much light passes through or comes from. Its rows are those of a lower
    /// triangular matrix that makes a unit sphere of it.
    Focus in "" {
        centre: Vec3,
        determinant: f32,
        row_z: Vec3,
        row_x: f32,
        row_y: Vec2,
        unused: Vec2,
    }

    /// A scattered ray of a training path.
    TrainingRay in "" {
        origin: Vec3,
        length: f32,
        direction: Vec3,
        /// The density with which the BSDF alone samples it.
        bsdf_pdf: f32,
        unused: Vec2,
        /// The light that it stands for, and that of its whole pixel, roughly.
        light: f32,
        pixel_light: f32,
    }

    /// The light that a pixel's first vertex chose, for the next frame to reuse.
    Reservoir in "" {
        position: Vec3,
        /// Its leaf of the light tree.
        leaf: u32,
        normal: Vec3,
        /// An unbiased estimate of one over the probability of that choice.
        weight: f32,
        unused: Vec3,
        /// How many frames' candidates it stands for; 0 if the pixel has none.
        confidence: f32,
    }

    /// What starts the paths of a pixel in place of a camera: a ray, or some fragments.
    PathStart in "starts" {
        origin: Vec3,
        first_fragment: u32,
        direction: Vec3,
        fragment_count: u32,
        /// The stack of media that the origin is in.
        media: UVec4,
    }

    /// A triangle or a parallelogram, in the barycentrics of a stored triangle.
    Fragment in "starts" {
        corner: Vec2,
        first_side: Vec2,
        second_side: Vec2,
        /// The range of random numbers that choose it.
        chances: Vec2,
        /// NONE if the triangle is not stored.
        instance: u32,
        slot: u32,
        flags: u32,
        unused: u32,
    }

    /// The camera, in render space, and the paths to trace with it.
    LaunchParameters in "" {
        position: Vec3,
        orthographic: u32,
        right: Vec3,
        aperture_radius: f32,
        up: Vec3,
        focus_distance: f32,
        back: Vec3,
        pixel_size: f32,
        /// The stack of media that the camera is in.
        media: UVec4,
        /// Where the camera's axis meets the frame, in pixels.
        centre_x: f32,
        centre_y: f32,
        pixel_filter: u32,
        seed: u32,
        film_top: u32,
        film_width: u32,
        film_height: u32,
        first_pixel: u32,
        pixel_count: u32,
        first_sample: u32,
        sample_count: u32,
        capacity: u32,
        max_bounces: u32,
        clamp: f32,
        /// The pixel filter's random numbers, where all pixels must share them.
        shared_jitter: Vec2,
        film_left: u32,
        /// Whether the pixels are those listed at the start of the pool.
        is_listed: u32,
        is_transparent: u32,
        occlusion_distance: f32,
        /// What the paths are for. A batch of photons numbers them as pixels with one sample.
        kind: u32,
        /// The photon map that is being made or read.
        photon_seed: u32,
        photon_count: u32,
        /// What its radii have shrunk to, as a share of the first map's.
        photon_scale: f32,
        /// Roughly the power of all its photons.
        photon_flux: f32,
        photon_targets: u32,
        photon_sources: u32,
        /// The width of the guiding field's cells, at a distance of 1 if the view has perspective.
        guide_cell_size: f32,
        focus_count: u32,
        /// The angle from one column of a panorama to the next; 0 for any other picture.
        column_angle: f32,
        /// The pixels of all the batches of its run, unless it is for the film.
        run_pixels: u32,
        /// If its first vertices reuse the lights of the frame before, the frame's number; else 0.
        reuse_frame: u32,
        frame_width: u32,
        frame_height: u32,
        /// As in `Settings`.
        shadow_strength: f32,
        shadow_fade: f32,
    }

    /// The film has a plane of each of these six. Checkpoints and parts store them as they are.
    FilmRadiance in "" {
        mean: Vec3,
        samples: f32,
    }

    /// The part of the radiance that came straight from an emitter or the sky.
    FilmSeen in "" {
        mean: Vec3,
        /// Welford's sum of squares for the luminance of the rest.
        scattered_squares: f32,
    }

    FilmAlbedo in "" {
        mean: Vec3,
        /// One more than the instance that the first sample saw, or 0. It is negative for a mirror
        /// or clear glass.
        signed_id: f32,
    }

    /// Both are means.
    FilmSurface in "" {
        normal: Vec3,
        depth: f32,
    }

    FilmMatte in "" {
        /// One less alpha.
        uncovered: f32,
        /// Welford's sum of squares for the luminance over a white background.
        squares: f32,
        /// The light that a shadow catcher would get unshadowed, summed over the samples that met it.
        unshadowed: f32,
        caught_samples: f32,
    }

    /// What the matte needs beside, where the background shows through glass or flames. All are means.
    FilmGlass in "" {
        /// The background's red and blue shares, less its green one.
        chroma: Vec2,
        /// The share of the samples that first met a surface other than a catcher.
        coverage: f32,
        glass_coverage: f32,
    }

    /// What a pass over the film is told.
    FilmParameters in "" {
        width: u32,
        height: u32,
        first_row: u32,
        stride: u32,
        is_last: u32,
        channel: u32,
        tone: u32,
        /// What the channel is multiplied by before it is shown.
        gain: f32,
        /// The noise at which a pixel is clean.
        threshold: f32,
        /// Where the film lies in the picture.
        left: u32,
        top: u32,
        has_alpha: u32,
        /// What white balance makes of each primary.
        balanced_red: Vec3,
        has_shadows: u32,
        balanced_green: Vec3,
        has_glass: u32,
        balanced_blue: Vec3,
        /// With the offset, from a pixel of the picture to one of the background.
        background_scale: f32,
        background_offset: Vec2,
        /// 0 if there is none.
        background_size: Vec2,
    }

    /// How feature edges are found and drawn. Lengths are in pixels.
    EdgeParameters in "" {
        srgb: Vec3,
        opacity: f32,
        half_width: f32,
        /// The distance between two unit normals at the crease angle.
        crease_chord: f32,
        /// How far beyond the film edges are found.
        apron: u32,
        first_row: u32,
    }

    /// One layer of the neural denoiser. A tensor is a rectangle (x, y, width, height) at its own
    /// resolution, for each group of four channels.
    Layer in "" {
        output: UVec4,
        input: UVec4,
        /// An earlier tensor, whose channels follow the input's. The input is then upsampled.
        skipped: UVec4,
        output_groups: u32,
        input_groups: u32,
        skipped_groups: u32,
        first_weight: u32,
        unused: Vec3,
        pools: u32,
    }

    /// The views that the film and its history were taken with.
    Reprojection in "" {
        previous_size: Vec2,
        /// Where the camera's axis meets the picture, in each film's own pixels.
        centre: Vec2,
        previous_centre: Vec2,
        pixel_size: f32,
        previous_pixel_size: f32,
        orthographic: u32,
        /// Texels from one plane of a history to the next.
        plane: u32,
        previous_plane: u32,
        motion_count: u32,
        /// Both are as in `LaunchParameters`.
        column_angle: f32,
        previous_column_angle: f32,
        unused: u32,
        /// What a sample of the history counts for; 0 if there is none.
        trust: f32,
    }

    /// From the camera's space to the previous camera's, for the points of one instance.
    Motion in "motions" {
        x_axis: Vec3,
        /// As the film has it. They ascend from 0, which stands for all that did not move.
        id: u32,
        y_axis: Vec3,
        unused: u32,
        z_axis: Vec3,
        also_unused: u32,
        position: Vec3,
        still_unused: u32,
    }
}

impl Record {
    /// The struct and, if it lives in a table, its `NAME_ROWS` and `read_name(first_row)`.
    pub(super) fn declarations(&self) -> Vec<Declaration> {
        let name = self.name;
        let members: Vec<_> =
            self.fields.iter().map(|f| format!("{}: {}", f.name, f.kind.0)).collect();
        let text = format!("struct {name} {{ {} }}\n", members.join(", "));
        let mut declarations = vec![Declaration { name: name.into(), text }];
        if self.table.is_empty() {
            return declarations;
        }

        let (snake, rows) = (snake_case(name), self.size / size_of::<Row>());
        let mut text = format!("fn read_{snake}(at: u32) -> {name} {{ ");
        for row in 0..rows {
            let _ = write!(text, "let row{row} = {}_row(at + {row}u); ", self.table);
        }
        let _ = write!(text, "return {name}(");
        for Field { offset, kind: (kind, words), .. } in self.fields {
            let lanes = &"xyzw"[offset % 16 / 4..][..*words];
            let _ = write!(text, "bitcast<{kind}>(row{}.{lanes}), ", offset / 16);
        }
        text.push_str("); }\n");
        declarations.push(Declaration { name: format!("read_{snake}"), text });
        let rows_name = format!("{}_ROWS", snake.to_uppercase());
        declarations.push(Declaration::constant(&rows_name, format!("{rows}u")));
        declarations
    }
}
