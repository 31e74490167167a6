#include "oracles/assembler.hpp"

#include <memory>
#include <span>
#include <stdexcept>

#include <spirv-tools/libspirv.h>

#include "base/bytes.hpp"

namespace gpuc::test {

std::string assemble_spirv(const std::string& assembly) {
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(spvContextCreate(SPV_ENV_VULKAN_1_0),
                                                                             spvContextDestroy);
  spv_binary raw = nullptr;
  if (spvTextToBinary(context.get(), assembly.data(), assembly.size(), &raw, nullptr) != SPV_SUCCESS)
    throw std::logic_error("the assembly is wrong");
  const std::unique_ptr<spv_binary_t, decltype(&spvBinaryDestroy)> binary(raw, spvBinaryDestroy);
  return std::string(text_of(bytes_of(std::span(binary->code, binary->wordCount))));
}

const std::string_view two_entry_points = R"(
OpCapability Shader
OpExtension "SPV_KHR_storage_buffer_storage_class"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %scale "scale" %id
OpEntryPoint GLCompute %stray "stray" %id
OpExecutionMode %scale LocalSize 2 1 1
OpExecutionMode %stray LocalSize 1 1 1
OpName %settings "settings"
OpMemberName %Settings 0 "gain"
OpName %data "data"
OpDecorate %id BuiltIn GlobalInvocationId
OpMemberDecorate %Settings 0 Offset 0
OpDecorate %Wrapper Block
OpMemberDecorate %Wrapper 0 Offset 0
OpDecorate %floats ArrayStride 4
OpDecorate %Floats Block
OpMemberDecorate %Floats 0 Offset 0
OpDecorate %settings DescriptorSet 3
OpDecorate %settings Binding 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 1
OpDecorate %nameless DescriptorSet 0
OpDecorate %nameless Binding 2
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%uvec3 = OpTypeVector %uint 3
%zero = OpConstant %uint 0
%two = OpConstant %uint 2
%far = OpConstant %uint 1000000
%five = OpConstant %float 5
%seven = OpConstant %float 7
%Pair = OpTypeArray %float %two
%both = OpConstantComposite %Pair %five %seven
%Settings = OpTypeStruct %float
%Wrapper = OpTypeStruct %Settings
%floats = OpTypeRuntimeArray %float
%Floats = OpTypeStruct %floats
%to_id = OpTypePointer Input %uvec3
%to_wrapper = OpTypePointer Uniform %Wrapper
%to_gain = OpTypePointer Uniform %float
%to_floats = OpTypePointer StorageBuffer %Floats
%to_float = OpTypePointer StorageBuffer %float
%to_pair = OpTypePointer Function %Pair
%to_local = OpTypePointer Function %float
%id = OpVariable %to_id Input
%settings = OpVariable %to_wrapper Uniform
%data = OpVariable %to_floats StorageBuffer
%nameless = OpVariable %to_floats StorageBuffer

%scale = OpFunction %void None %action
%1 = OpLabel
%2 = OpLoad %uvec3 %id
%3 = OpCompositeExtract %uint %2 0
%4 = OpAccessChain %to_float %data %zero %3
%5 = OpAccessChain %to_gain %settings %zero %zero
%6 = OpLoad %float %4
%7 = OpLoad %float %5
%8 = OpFMul %float %6 %7
OpStore %4 %8
OpReturn
OpFunctionEnd

%stray = OpFunction %void None %action
%11 = OpLabel
%pair = OpVariable %to_pair Function %both
%12 = OpLoad %uvec3 %id
%13 = OpCompositeExtract %uint %12 0
%14 = OpAccessChain %to_float %nameless %zero %13
%15 = OpAccessChain %to_local %pair %far
%16 = OpLoad %float %15
OpStore %14 %16
OpReturn
OpFunctionEnd
)";

}  // namespace gpuc::test
