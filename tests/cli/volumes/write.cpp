// Writes the files in `written.zip` with OpenVDB and NanoVDB themselves, into the current folder.
// `tests/cli/volumes/files.rs` knows the values.
//
//   c++ -std=c++17 -DNANOVDB_USE_{OPENVDB,ZIP,BLOSC} write.cpp -lopenvdb -ltbb -lblosc -lz
//   MALLOC_PERTURB_=255 ./a.out && zip -9X written.zip *.vdb *.nvdb
//
// That variable makes glibc clear the memory that NanoVDB writes out without setting.

#include <fstream>

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/points/PointDataGrid.h>

#include <nanovdb/io/IO.h>
#include <nanovdb/tools/CreateNanoGrid.h>

using namespace openvdb;
using math::Transform;

template <class G> typename G::Ptr named(const char* name, typename G::ValueType background = {}) {
    auto grid = G::create(background);
    grid->setName(name);
    return grid;
}

// Voxels on both sides of x = 0, and tiles of two sizes.
template <class G> typename G::Ptr pattern(const char* name = "density") {
    using Value = typename G::ValueType;
    auto grid = named<G>(name, Value(0.f));
    for (int x = -4; x < 12; ++x)
        for (int y = 0; y < 8; ++y)
            for (int z = 0; z < 9; ++z)
                grid->tree().setValue({x, y, z}, Value(((x + 2 * y + 3 * z) & 15) / 16.f));
    grid->tree().addTile(1, {16, 0, 0}, Value(2.f), true);
    grid->tree().addTile(2, {128, 0, 0}, Value(.5f), true);
    grid->setTransform(Transform::createLinearTransform(
        Mat4d(0., .5, 0., 0., -.25, 0., 0., 0., .125, 0., 2., 0., 1., 2., 3., 1.)));
    return grid;
}

template <class G> typename G::Ptr dot(const char* name, typename G::ValueType value) {
    auto grid = named<G>(name, zeroVal<typename G::ValueType>());
    grid->tree().setValue({1, 2, 3}, value);
    return grid;
}

GridBase::Ptr halved(GridBase::Ptr grid) {
    grid->setSaveFloatAsHalf(true);
    return grid;
}

constexpr uint32_t MASK = io::COMPRESS_ACTIVE_MASK, USUAL = io::COMPRESS_BLOSC | MASK;

void write(const char* path, GridPtrVec grids, uint32_t compression = USUAL) {
    io::File file(path);
    file.setCompression(compression);
    file.write(grids);
}

void stream(const char* path, GridPtrVec grids) {
    std::ofstream file(path, std::ios::binary);
    io::Stream(file).write(grids);
}

template <class Value, class G> auto nano(const G& grid) {
    return nanovdb::tools::createNanoGrid<G, Value>(grid);
}

int main() {
    initialize();
    write("plain.vdb", {pattern<FloatGrid>()}, io::COMPRESS_NONE);
    write("mask.vdb", {pattern<FloatGrid>()}, MASK);
    write("zip.vdb", {pattern<FloatGrid>()}, io::COMPRESS_ZIP | MASK);
    write("blosc.vdb", {pattern<FloatGrid>()});
    write("blosc-whole.vdb", {pattern<FloatGrid>()}, io::COMPRESS_BLOSC);
    write("as-half.vdb", {halved(pattern<FloatGrid>())});
    write("half.vdb", {pattern<HalfGrid>()});
    write("half-as-half.vdb", {halved(pattern<HalfGrid>())});
    write("double.vdb", {pattern<DoubleGrid>()});
    write("double-as-half.vdb", {halved(pattern<DoubleGrid>())}, io::COMPRESS_ZIP | MASK);
    auto points = named<points::PointDataGrid>("points", PointDataIndex32(0));
    auto velocity = dot<Vec3SGrid>("vel", Vec3s(1));
    write("mixed.vdb", {points, velocity, pattern<FloatGrid>()});
    stream("stream.vdb", {velocity, halved(dot<Vec3DGrid>("v", Vec3d(1))), dot<BoolGrid>("b", true),
                          dot<MaskGrid>("m", true), dot<Int64Grid>("i", 1), pattern<FloatGrid>()});
    write("velocity.vdb", {velocity});

    // A leaf for each way to store inactive values.
    auto inactive = named<FloatGrid>("density", -5);
    std::vector<std::vector<float>> cycles{{-5}, {5}, {7}, {5, -5}, {7, -5}, {7, 8}, {7, 8, 9}};
    for (int leaf = 0; leaf < 7; ++leaf) {
        auto* node = inactive->tree().touchLeaf({8 * leaf, 0, 0});
        for (Index i = 1; i < 512; ++i) node->setValueOff(i, cycles[leaf][i % cycles[leaf].size()]);
        node->setValueOn(Index(0), 1);
    }
    write("inactive.vdb", {inactive});
    write("inactive-as-half.vdb", {halved(inactive)});

    auto level = named<FloatGrid>("surface", 2);
    level->setGridClass(GRID_LEVEL_SET);
    for (int x = 0; x < 4; ++x) level->tree().setValue({x, 0, 0}, 1 - x);
    level->tree().addTile(1, {8, 0, 0}, -2, false);
    write("level-set.vdb", {level});

    // Instances of one tree, each with another kind of map.
    auto original = dot<FloatGrid>("original", 1);
    GridPtrVec maps{original};
    auto instance = [&](const char* name, math::MapBase* map) {
        maps.push_back(original->copy());
        maps.back()->setName(name);
        maps.back()->setTransform(std::make_shared<Transform>(math::MapBase::Ptr(map)));
    };
    instance("frustum", new math::NonlinearFrustumMap(BBoxd(Vec3d(0), Vec3d(9)), .5, 1));
    instance("scale", new math::ScaleMap({1, 2, 3}));
    instance("translation", new math::TranslationMap({1, 2, 3}));
    instance("both", new math::ScaleTranslateMap({1, 2, 3}, {4, 5, 6}));
    instance("both", new math::UniformScaleTranslateMap(2, {4, 5, 6}));
    instance("unitary", new math::UnitaryMap(Vec3d(0, 0, 1), math::pi<double>() / 2));
    stream("maps.vdb", maps);

    auto ambient = named<FloatGrid>("temperature", 300);
    ambient->tree().setValue({1, 2, 3}, 1500);
    write("fire.vdb", {dot<FloatGrid>("heat", 9), dot<FloatGrid>("Density", 1), ambient});
    write("dot.vdb", {dot<FloatGrid>("density", 1)});
    auto huge = named<FloatGrid>("density");
    huge->tree().addTile(3, {0, 0, 0}, 1, true);
    write("huge.vdb", {huge});
    auto wide = dot<FloatGrid>("density", 1);
    wide->tree().setValue({1 << 20, 0, 0}, 1);
    write("wide.vdb", {wide});
    write("nan.vdb", {dot<FloatGrid>("density", NAN)});

    using nanovdb::io::Codec, nanovdb::io::writeGrid;
    auto floats = pattern<FloatGrid>();
    writeGrid("plain.nvdb", nano<float>(*floats), Codec::NONE);
    writeGrid("zip.nvdb", nano<float>(*floats), Codec::ZIP);
    writeGrid("blosc.nvdb", nano<float>(*floats), Codec::BLOSC);
    writeGrid("double.nvdb", nano<double>(*pattern<DoubleGrid>()), Codec::ZIP);
    writeGrid("fp4.nvdb", nano<nanovdb::Fp4>(*floats), Codec::ZIP);
    writeGrid("fp8.nvdb", nano<nanovdb::Fp8>(*floats), Codec::ZIP);
    writeGrid("fp16.nvdb", nano<nanovdb::Fp16>(*floats), Codec::ZIP);
    auto within = nanovdb::tools::AbsDiff(1e-3f);
    writeGrid("fpn.nvdb",
              nanovdb::tools::createNanoGrid<FloatGrid, nanovdb::FpN>(
                  *floats, nanovdb::tools::StatsMode::Default, nanovdb::CheckMode::Default, false, 0, within),
              Codec::ZIP);
    writeGrid("level-set.nvdb", nano<float>(*level), Codec::ZIP);
    nano<float>(*floats).write("bare.nvdb");
    nano<nanovdb::FpN>(*original).write("dot-bare.nvdb");
    writeGrid("dot-blosc.nvdb", nano<float>(*original), Codec::BLOSC);
    std::vector<nanovdb::GridHandle<>> several;
    several.push_back(nano<nanovdb::Vec3f>(*velocity));
    several.push_back(nano<float>(*floats));
    nanovdb::io::writeGrids("mixed.nvdb", several, Codec::ZIP);
}
