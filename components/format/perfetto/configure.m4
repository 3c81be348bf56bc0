MPITAP_NEED_HEADER([protozero/pbf_writer.hpp], [libprotozero-dev])
