prompts: [file://prompt.txt]
providers: [echo]
judge: openai:gpt-4.1-mini-2025-04-14
tests:
  - { id: refund, vars: { topic: A refund }, assert: [{ type: contains, value: Thanks }] }
  - { id: delivery, vars: { topic: Delivery }, assert: [{ type: llm-rubric, value: Says how long it takes. }] }
