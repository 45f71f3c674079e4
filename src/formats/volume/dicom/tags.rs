//! The attributes that are read.

/// A tag's group and element numbers, and its keyword in the standard.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tag(pub u32, pub &'static str);

macro_rules! tags {
    ($list:ident: $($constant:ident = $number:literal $name:literal,)*) => {
        $(pub(super) const $constant: Tag = Tag($number, $name);)*
        pub(super) const $list: &[u32] = &[$($constant.0),*];
    };
}

tags! { VALUES:
    STORAGE_CLASS = 0x0002_0002 "MediaStorageSOPClassUID",
    TRANSFER_SYNTAX = 0x0002_0010 "TransferSyntaxUID",
    CHARACTER_SET = 0x0008_0005 "SpecificCharacterSet",
    IMAGE_TYPE = 0x0008_0008 "ImageType",
    INSTANCE_UID = 0x0008_0018 "SOPInstanceUID",
    MODALITY = 0x0008_0060 "Modality",
    MANUFACTURER = 0x0008_0070 "Manufacturer",
    SERIES_DESCRIPTION = 0x0008_103E "SeriesDescription",
    SLICE_THICKNESS = 0x0018_0050 "SliceThickness",
    ECHO_NUMBER = 0x0018_0086 "EchoNumbers",
    SPACING_BETWEEN_SLICES = 0x0018_0088 "SpacingBetweenSlices",
    TRIGGER_TIME = 0x0018_1060 "TriggerTime",
    FRAME_TIME = 0x0018_1063 "FrameTime",
    IMAGER_PIXEL_SPACING = 0x0018_1164 "ImagerPixelSpacing",
    B_VALUE = 0x0018_9087 "DiffusionBValue",
    GRADIENT = 0x0018_9089 "DiffusionGradientOrientation",
    SIEMENS_TILE_COUNT = 0x0019_100A "NumberOfImagesInMosaic",
    SERIES_UID = 0x0020_000E "SeriesInstanceUID",
    SERIES_NUMBER = 0x0020_0011 "SeriesNumber",
    ACQUISITION_NUMBER = 0x0020_0012 "AcquisitionNumber",
    INSTANCE_NUMBER = 0x0020_0013 "InstanceNumber",
    POSITION = 0x0020_0032 "ImagePositionPatient",
    ORIENTATION = 0x0020_0037 "ImageOrientationPatient",
    TEMPORAL_POSITION = 0x0020_0100 "TemporalPositionIdentifier",
    SLICE_LOCATION = 0x0020_1041 "SliceLocation",
    DIMENSION_INDICES = 0x0020_9157 "DimensionIndexValues",
    SAMPLES_PER_PIXEL = 0x0028_0002 "SamplesPerPixel",
    PHOTOMETRIC = 0x0028_0004 "PhotometricInterpretation",
    PLANAR_CONFIGURATION = 0x0028_0006 "PlanarConfiguration",
    FRAME_COUNT = 0x0028_0008 "NumberOfFrames",
    FRAME_INCREMENT = 0x0028_0009 "FrameIncrementPointer",
    ROWS = 0x0028_0010 "Rows",
    COLUMNS = 0x0028_0011 "Columns",
    PIXEL_SPACING = 0x0028_0030 "PixelSpacing",
    PIXEL_ASPECT = 0x0028_0034 "PixelAspectRatio",
    BITS_ALLOCATED = 0x0028_0100 "BitsAllocated",
    BITS_STORED = 0x0028_0101 "BitsStored",
    HIGH_BIT = 0x0028_0102 "HighBit",
    PIXEL_REPRESENTATION = 0x0028_0103 "PixelRepresentation",
    WINDOW_CENTER = 0x0028_1050 "WindowCenter",
    WINDOW_WIDTH = 0x0028_1051 "WindowWidth",
    RESCALE_INTERCEPT = 0x0028_1052 "RescaleIntercept",
    RESCALE_SLOPE = 0x0028_1053 "RescaleSlope",
    TABLE_DESCRIPTOR = 0x0028_3002 "LUTDescriptor",
    TABLE_DATA = 0x0028_3006 "LUTData",
    SIEMENS_HEADER = 0x0029_1010 "CSAImageHeaderInfo",
    REAL_WORLD_INTERCEPT = 0x0040_9224 "RealWorldValueIntercept",
    REAL_WORLD_SLOPE = 0x0040_9225 "RealWorldValueSlope",
    TIME_SLOTS = 0x0054_0070 "TimeSlotVector",
    SLICE_NUMBERS = 0x0054_0080 "SliceVector",
    UIH_TILE_COUNT = 0x0065_1050 "MRNumberOfSliceInVolume",
    FRAME_OFFSETS = 0x3004_000C "GridFrameOffsetVector",
    DOSE_SCALING = 0x3004_000E "DoseGridScaling",
}

// Sequences whose first item's values are merged into the parent's.
tags! { GROUPS:
    GRADIENT_DIRECTION = 0x0018_9076 "DiffusionGradientDirectionSequence",
    DIFFUSION = 0x0018_9117 "MRDiffusionSequence",
    FRAME_CONTENT = 0x0020_9111 "FrameContentSequence",
    PLANE_POSITION = 0x0020_9113 "PlanePositionSequence",
    PLANE_ORIENTATION = 0x0020_9116 "PlaneOrientationSequence",
    MODALITY_TABLE = 0x0028_3000 "ModalityLUTSequence",
    PIXEL_MEASURES = 0x0028_9110 "PixelMeasuresSequence",
    FRAME_WINDOW = 0x0028_9132 "FrameVOILUTSequence",
    VALUE_TRANSFORMATION = 0x0028_9145 "PixelValueTransformationSequence",
    REAL_WORLD_MAPPING = 0x0040_9096 "RealWorldValueMappingSequence",
    DETECTORS = 0x0054_0022 "DetectorInformationSequence",
    SHARED_GROUPS = 0x5200_9229 "SharedFunctionalGroupsSequence",
}

pub(super) const PER_FRAME_GROUPS: u32 = 0x5200_9230;
/// United Imaging's private sequence, with an item for each tile of a mosaic.
pub(super) const UIH_TILES: u32 = 0x0065_1051;
pub(super) const FLOAT_PIXELS: u32 = 0x7FE0_0008;
pub(super) const DOUBLE_PIXELS: u32 = 0x7FE0_0009;
pub(super) const PIXELS: u32 = 0x7FE0_0010;
pub(super) const ITEM: u32 = 0xFFFE_E000;
pub(super) const ITEM_END: u32 = 0xFFFE_E00D;
pub(super) const SEQUENCE_END: u32 = 0xFFFE_E0DD;
