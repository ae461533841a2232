specialised_on: compute
kinds: [float]
uses: [lib/planes, lib/random]
sources:
  shared: [shapes.c, layout.c]
  cpu: [kernels.c, cpu/backward.c, cpu/decode.c, cpu/forward.c, cpu/products.c, cpu/scores.c]
  cuda: [kernels.c, cuda/attention.cu]
kernels:
  attention:
    signature: >-
      (Tensor query, Tensor key, Tensor value, Tensor? attn_mask, float dropout_p, bool is_causal,
      float? scale, bool enable_gqa) -> Tensor
  attention_forward:
    signature: >-
      (Tensor query, Tensor key, Tensor value, Tensor? attn_mask, float dropout_p, bool is_causal,
      float? scale, Tensor? seed) -> (Tensor, Tensor)
  attention_backward:
    signature: >-
      (Tensor grad_out, Tensor query, Tensor key, Tensor value, Tensor output, Tensor logsumexp,
      Tensor? attn_mask, float dropout_p, bool is_causal, float? scale, Tensor? seed,
      bool mask_requires_grad) -> (Tensor, Tensor, Tensor, Tensor)
  flash_attention:
    signature: >-
      (Tensor query, Tensor key, Tensor value, float dropout_p, bool is_causal, Tensor? attn_mask,
      float? scale) -> (Tensor, Tensor)
  flash_attention_backward:
    signature: >-
      (Tensor grad_out, Tensor query, Tensor key, Tensor value, Tensor output, Tensor logsumexp,
      float dropout_p, bool is_causal, Tensor? attn_mask, float? scale) -> (Tensor, Tensor, Tensor)
