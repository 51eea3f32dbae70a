package proxy

import (
	"slices"
	"strings"
)

// generationKeys are the parameters known to neither select a model nor enable a
// host-side tool: OpenAI's, then those of vLLM, llama.cpp, Ollama, Groq and OpenRouter.
// Two of OpenAI's are omitted on purpose: moderation calls a second model, and
// access_programs selects the model's safeguards.
var generationKeys = strings.Fields(`
	audio background_options best_of client_metadata context_management conversation echo frequency_penalty function_call functions
	image include instructions logit_bias logprobs max_completion_tokens max_output_tokens max_tokens max_tool_calls
	metadata modalities n parallel_tool_calls prediction presence_penalty previous_response_id prompt_cache_key
	prompt_cache_options prompt_cache_retention reasoning reasoning_effort response_format safety_identifier seed
	service_tier stop store stream_options suffix temperature text tool_choice top_logprobs top_p truncation user verbosity

	add_generation_prompt cache_control cache_prompt chat_template_kwargs continue_final_message enable_thinking
	format grammar guided_choice guided_grammar guided_json guided_regex ignore_eos include_reasoning json_schema
	keep_alive length_penalty min_p min_tokens mirostat mirostat_eta mirostat_tau n_predict options provider
	reasoning_budget reasoning_format repeat_last_n repeat_penalty repetition_penalty session_id skip_special_tokens
	stop_token_ids structured_outputs think thinking thinking_budget top_a top_k transforms typical_p usage`)

// inspectUnknownParameters treats each unknown forwarded parameter as a host-side
// tool, because hosts add parameters that enable tools or reroute the call.
func (r *request) inspectUnknownParameters() {
	for _, member := range r.body {
		name := string(member.Name)
		_, isRoutingKey := findKey(routingKeys, name)
		_, isHostedToolKey := findKey(hostedToolKeys, name)
		isKnown := isRoutingKey || isHostedToolKey || slices.Contains(interpretedKeys, name) || slices.Contains(generationKeys, name)
		if !isKnown && member.Value.Kind() != 'n' {
			r.hostedTools = append(r.hostedTools, "unknown parameter "+name)
		}
	}
}
