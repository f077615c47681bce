# Run with cmake -P. Writes OUTPUT, a C++ file that holds the SHA-256 of the sources under FOLDER.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.cpp ${FOLDER}/*.hpp ${FOLDER}/*.inc)
foreach(name IN LISTS names)
    file(SHA256 ${FOLDER}/${name} digest)
    string(APPEND listing "${digest}  ${name}\n")
endforeach()
string(SHA256 digest "${listing}")
file(WRITE ${OUTPUT} "const char* sources_digest() { return \"${digest}\"; }\n")
