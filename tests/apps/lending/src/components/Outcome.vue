<script setup>
defineProps({ task: Object });
</script>

<template>
  <p v-if="task.problem" role="alert">{{ task.problem }}</p>
  <p v-else-if="task.done" role="status">{{ task.done }}</p>
</template>
