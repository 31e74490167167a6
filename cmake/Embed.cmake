# Script behind gpuc_embed: writes the text files under FOLDER into OUTPUT as string literals.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*)
set(rows "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  string(APPEND rows "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.hpp\"
namespace gpuc {
std::span<const EmbeddedFile> ${FUNCTION}() {
  static constexpr EmbeddedFile files[] = {
${rows}  };
  return files;
}
}
")
