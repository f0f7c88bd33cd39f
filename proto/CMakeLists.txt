# Messages only. Services are served and called by method name on raw buffers, so that transactions
# and payloads are never copied into generated objects.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bowhead/v1/*.proto
     grpc/*.proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_library(bowhead_proto STATIC)
foreach(file ${files})
  string(REPLACE .proto .pb stem ${generated}/${file})
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} -I ${Protobuf_INCLUDE_DIRS}
            --cpp_out ${generated} ${file}
    DEPENDS ${file})
  target_sources(bowhead_proto PRIVATE ${stem}.cc)
endforeach()
target_compile_options(bowhead_proto PRIVATE -w)
target_include_directories(bowhead_proto SYSTEM PUBLIC ${generated})
target_link_libraries(bowhead_proto PUBLIC protobuf::libprotobuf)
